rule averaging:
    """Average predictions, effects and coefficients."""
    input:
        unpack(wiring.inputs("averaging")),
    output:
        "<results>/{dataset}/cache/averaging.{key}.npz",
    log:
        "<logs>/{dataset}/averaging.{key}.log",
    group:
        wiring.group("averaging")
    conda:
        ENVIRONMENT
    threads: wiring.threads("averaging")
    resources:
        mem_mb=wiring.memory("averaging"),
        runtime=wiring.minutes("averaging"),
    params:
        command=wiring.command("averaging"),
    shell:
        "{params.command:q} {log:q}"
