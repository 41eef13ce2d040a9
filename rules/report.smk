TABLES = "selection importance coefficients effects predictions checks changes".split()


rule report:
    """Add to the history, and draft the tables, figures, HTML and PDF."""
    input:
        frame=wiring.cached("ingest"),
        new=wiring.cached("new_rows"),
        ranking=wiring.cached("criteria"),
        checks=wiring.cached("diagnostics"),
        averages=wiring.cached("average"),
        resampling=wiring.cached("resample"),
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
        command=wiring.command("report", "scripts/report.py"),
    shell:
        "{params.command} {log:q}"


# Snakemake deletes a job's outputs before it starts, so the earlier report survives only if
# the rule that owns it starts once the new one is ready.
rule publish:
    """Put the draft in the place of the earlier results."""
    input:
        receipt=wiring.cached("report"),
        draft=wiring.cached("draft"),
    output:
        "<results>/{dataset}/report.html",
        "<results>/{dataset}/provenance.json",
        expand("<results>/{{dataset}}/tables/{table}.csv", table=TABLES),
    log:
        "<logs>/{dataset}/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=wiring.command("publish", "scripts/publish.py"),
    shell:
        "{params.command} {log:q}"
