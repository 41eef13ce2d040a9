# The data files are not inputs: their content is in the key, and a missing one must fail only its dataset.
rule ingest:
    """Read the data, and choose the rows that every model shares."""
    output:
        "<results>/{dataset}/cache/ingest.{key}.npz",
    log:
        "<logs>/{dataset}/ingest.{key}.log",
    group:
        wiring.group("ingest")
    conda:
        ENVIRONMENT
    threads: wiring.threads("ingest")
    resources:
        mem_mb=wiring.memory("ingest"),
        runtime=wiring.minutes("ingest"),
    params:
        command=wiring.command("ingest", "scripts/ingest.py"),
    shell:
        "{params.command} {log:q}"


rule new_rows:
    """Read the rows to predict."""
    input:
        frame=wiring.cached("ingest"),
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
        command=wiring.command("new_rows", "scripts/new_rows.py"),
    shell:
        "{params.command} {log:q}"
