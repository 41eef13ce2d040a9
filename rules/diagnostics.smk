rule diagnostics:
    """Check the set and its best model."""
    input:
        frame=wiring.cached("ingest"),
        fits=wiring.cached("fit"),
        ranking=wiring.cached("criteria"),
    output:
        "<results>/{dataset}/cache/diagnostics.{key}.npz",
    log:
        "<logs>/{dataset}/diagnostics.{key}.log",
    priority: 1  # importing statsmodels makes it the slowest of the three that run side by side
    group:
        wiring.group("diagnostics")
    conda:
        ENVIRONMENT
    threads: wiring.threads("diagnostics")
    resources:
        mem_mb=wiring.memory("diagnostics"),
        runtime=wiring.minutes("diagnostics"),
    params:
        command=wiring.command("diagnostics", "scripts/diagnostics.py"),
    shell:
        "{params.command} {log:q}"
