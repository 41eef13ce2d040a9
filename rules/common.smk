from akaike.workflow.wiring import Wiring

# The plan of the run, and the functions through which the rules ask about it.
wiring = Wiring(workflow, config, checkpoints)

ENVIRONMENT = "../envs/akaike.yaml"


wildcard_constraints:
    dataset=r"[^/]+",
    key=r"[0-9a-f]+",
    shard=r"\d+",
    shards=r"\d+",


onstart:
    wiring.on_start()


onsuccess:
    wiring.on_end(succeeded=True)


onerror:
    wiring.on_end()
