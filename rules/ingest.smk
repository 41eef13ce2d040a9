# The data files are not inputs: their content is in the key, and a missing one must fail only its dataset.
rule ingest:
    """Read the data, choose the rows that every model shares, and size the job."""
    output:
        "<results>/{dataset}/cache/ingest.{key}.npz",
        "<results>/{dataset}/cache/size.{key}.json",
    log:
        "<logs>/{dataset}/ingest.{key}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads("ingest")
    resources:
        mem_mb=wiring.memory("ingest"),
        runtime=wiring.minutes("ingest"),
    params:
        command=wiring.command("ingest"),
    shell:
        "{params.command:q} {log:q}"


checkpoint sized:
    """Make Snakemake plan the shards of the fit, now that the size of the job is known."""
    input:
        "<results>/{dataset}/cache/size.{key}.json",
    output:
        touch("<results>/{dataset}/cache/sized.{key}.done"),
    localrule: True


rule new_rows:
    """Read the rows to predict."""
    input:
        unpack(wiring.inputs("new_rows")),
    output:
        "<results>/{dataset}/cache/new_rows.{key}.npz",
    log:
        "<logs>/{dataset}/new_rows.{key}.log",
    group:
        wiring.group("new_rows")
    conda:
        ENVIRONMENT
    threads: wiring.threads("new_rows")
    resources:
        mem_mb=wiring.memory("new_rows"),
        runtime=wiring.minutes("new_rows"),
    params:
        command=wiring.command("new_rows"),
    shell:
        "{params.command:q} {log:q}"
