rule index:
    """List every dataset. After a failure, the handler in common.smk does this instead."""
    input:
        expand("<results>/{dataset}/provenance.json", dataset=wiring.plan.datasets),
    output:
        "<results>/index.html",
        "<results>/status.json",
        touch("<results>/.up-to-date"),
    log:
        "<logs>/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=wiring.index_command(),
    shell:
        "{params.command:q} 2>{log:q}"
