rule average:
    """Average predictions, effects and coefficients."""
    input:
        frame=wiring.cached("ingest"),
        fits=wiring.cached("fit"),
        ranking=wiring.cached("criteria"),
        new=wiring.cached("new_rows"),
    output:
        "<results>/{dataset}/cache/average.{key}.npz",
    log:
        "<logs>/{dataset}/average.{key}.log",
    group:
        wiring.group("average")
    conda:
        ENVIRONMENT
    threads: wiring.threads("average")
    resources:
        mem_mb=wiring.memory("average"),
        runtime=wiring.minutes("average"),
    params:
        command=wiring.command("average", "scripts/average.py"),
    shell:
        "{params.command} {log:q}"
