rule checks:
    """Check the set and its best model."""
    input:
        unpack(wiring.inputs("checks")),
    output:
        "<results>/{dataset}/cache/checks.{key}.npz",
    log:
        "<logs>/{dataset}/checks.{key}.log",
    priority: 1  # importing statsmodels makes it the slowest of the three that run side by side
    group:
        wiring.group("checks")
    conda:
        ENVIRONMENT
    threads: wiring.threads("checks")
    resources:
        mem_mb=wiring.memory("checks"),
        runtime=wiring.minutes("checks"),
    params:
        command=wiring.command("checks"),
    shell:
        "{params.command:q} {log:q}"
