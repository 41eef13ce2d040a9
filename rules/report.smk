rule report:
    """Add to the history, and draft the tables, figures, HTML and PDF."""
    input:
        unpack(wiring.inputs("report")),
    output:
        "<results>/{dataset}/cache/report.{key}.json",
        temp(directory("<results>/{dataset}/cache/draft.{key}")),
    log:
        "<logs>/{dataset}/report.{key}.log",
    group:
        wiring.group("report")
    conda:
        ENVIRONMENT
    threads: wiring.threads("report")
    resources:
        mem_mb=wiring.memory("report"),
        runtime=wiring.minutes("report"),
    params:
        command=wiring.command("report"),
    shell:
        "{params.command:q} {log:q}"


# Snakemake deletes a job's outputs before it starts, so the earlier report survives only if
# the rule that owns it starts once the new one is ready.
rule publish:
    """Put the draft in the place of the earlier results."""
    input:
        unpack(wiring.inputs("publish")),
    output:
        "<results>/{dataset}/report.html",
        "<results>/{dataset}/provenance.json",
    log:
        "<logs>/{dataset}/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=wiring.command("publish"),
    shell:
        "{params.command:q} {log:q}"


# Which tables there are depends on the analysis, so `publish` cannot list them.
rule table:
    """Let a rule of another workflow ask for a published table."""
    input:
        "<results>/{dataset}/provenance.json",
    output:
        update("<results>/{dataset}/tables/{table}.csv"),
    log:
        "<logs>/{dataset}/table.{table}.log",
    wildcard_constraints:
        dataset=wiring.folder_pattern,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "echo published >{log:q}"
