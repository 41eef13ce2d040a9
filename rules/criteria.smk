rule criteria:
    """Score, rank and weigh the fits."""
    input:
        frame=wiring.cached("ingest"),
        fits=wiring.cached("fit"),
    output:
        "<results>/{dataset}/cache/criteria.{key}.npz",
    log:
        "<logs>/{dataset}/criteria.{key}.log",
    group:
        wiring.group("criteria")
    conda:
        ENVIRONMENT
    threads: wiring.threads("criteria")
    resources:
        mem_mb=wiring.memory("criteria"),
        runtime=wiring.minutes("criteria"),
    params:
        command=wiring.command("criteria", "scripts/criteria.py"),
    shell:
        "{params.command} {log:q}"
