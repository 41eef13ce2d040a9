rule ranking:
    """Score, rank and weigh the fits."""
    input:
        unpack(wiring.inputs("ranking")),
    output:
        "<results>/{dataset}/cache/ranking.{key}.npz",
    log:
        "<logs>/{dataset}/ranking.{key}.log",
    group:
        wiring.group("ranking")
    conda:
        ENVIRONMENT
    threads: wiring.threads("ranking")
    resources:
        mem_mb=wiring.memory("ranking"),
        runtime=wiring.minutes("ranking"),
    params:
        command=wiring.command("ranking"),
    shell:
        "{params.command:q} {log:q}"
