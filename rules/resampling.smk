rule resampling:
    """Repeat the selection on simulated and resampled data."""
    input:
        unpack(wiring.inputs("resampling")),
    output:
        "<results>/{dataset}/cache/resampling.{key}.npz",
    log:
        "<logs>/{dataset}/resampling.{key}.log",
    group:
        wiring.group("resampling")
    conda:
        ENVIRONMENT
    threads: wiring.threads("resampling")
    resources:
        mem_mb=wiring.memory("resampling"),
        runtime=wiring.minutes("resampling"),
    params:
        command=wiring.command("resampling"),
    shell:
        "{params.command:q} {log:q}"
