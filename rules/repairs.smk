rule repairs:
    """Repeat the selection under the repairs that the checks adopted, if any."""
    input:
        unpack(wiring.inputs("repairs")),
    output:
        "<results>/{dataset}/cache/repairs.{key}.npz",
    log:
        "<logs>/{dataset}/repairs.{key}.log",
    group:
        wiring.group("repairs")
    conda:
        ENVIRONMENT
    threads: wiring.threads("repairs")
    resources:
        mem_mb=wiring.memory("repairs"),
        runtime=wiring.minutes("repairs"),
    params:
        command=wiring.command("repairs"),
    shell:
        "{params.command:q} {log:q}"
