from snakemake.utils import min_version

min_version("9.12")


include: "rules/common.smk"


rule all:
    input:
        "<results>/index.html",
        "<results>/.up-to-date",
        wiring.targets,


include: "rules/ingest.smk"
include: "rules/fit.smk"
include: "rules/ranking.smk"
include: "rules/checks.smk"
include: "rules/averaging.smk"
include: "rules/resampling.smk"
include: "rules/repairs.smk"
include: "rules/report.smk"
include: "rules/index.smk"
