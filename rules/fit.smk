rule fit:
    """Fit the candidates, or one shard of a very large set."""
    input:
        unpack(wiring.inputs("fit")),
    output:
        "<results>/{dataset}/cache/fit.{key}.{shard}of{shards}.npz",
    log:
        "<logs>/{dataset}/fit.{key}.{shard}of{shards}.log",
    group:
        wiring.group("fit")
    conda:
        ENVIRONMENT
    threads: wiring.threads("fit")
    resources:
        mem_mb=wiring.memory("fit"),
        runtime=wiring.minutes("fit"),
    params:
        command=wiring.command("fit"),
    shell:
        "{params.command:q} {log:q}"
