"""Has one of the run's workers run a script, since they have the libraries loaded already.

Usage: hand_over.py SCRIPT [ARGUMENT ...]. It starts once for each job, so it imports next to nothing.
"""

import os
import socket
import sys

words = sys.argv[1:]
if "AKAIKE_WORKERS" not in os.environ:
    os.execv(sys.executable, [sys.executable, "-P", *words])

with socket.socket(socket.AF_UNIX) as pool:
    pool.connect(os.environ["AKAIKE_WORKERS"])
    pool.sendall(b"\0".join(map(os.fsencode, words)))
    pool.shutdown(socket.SHUT_WR)
    for line in pool.makefile("rb"):
        if line.startswith(b"\0"):
            sys.exit(int(line[1:]))
        os.write(2, line)
sys.exit("The process that ran this job was stopped, perhaps for lack of memory.")
