rule resample:
    """Repeat the selection on simulated and resampled data."""
    input:
        frame=wiring.cached("ingest"),
        fits=wiring.cached("fit"),
        ranking=wiring.cached("criteria"),
    output:
        "<results>/{dataset}/cache/resample.{key}.npz",
    log:
        "<logs>/{dataset}/resample.{key}.log",
    group:
        wiring.group("resample")
    conda:
        ENVIRONMENT
    threads: wiring.threads("resample")
    resources:
        mem_mb=wiring.memory("resample"),
        runtime=wiring.minutes("resample"),
    params:
        command=wiring.command("resample", "scripts/resample.py"),
    shell:
        "{params.command} {log:q}"
