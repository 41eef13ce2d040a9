# akaike run config.yaml --profile slurm
# The rules estimate each job's memory, time and threads. Copy this folder to add your site's settings.
executor: slurm
jobs: 100
cores: 2 # the most that one submission asks for: raise it to what your nodes have
retries: 2 # each attempt doubles the memory and the time
latency-wait: 30
slurm-init-seconds-before-status-checks: 10
