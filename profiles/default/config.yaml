# These settings override those of any --profile, so only what every run needs belongs here.
# workflow/local.py gives the same to Snakemake's API.
keep-going: true # a bad dataset fails alone
rerun-incomplete: true # carry on after a crash
nolock: true # akaike takes a lock of its own, which a crash cannot leave behind
scheduler: greedy
