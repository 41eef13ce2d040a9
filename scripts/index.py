import json
import sys

from akaike.workflow.lifecycle import index_published

sys.exit(index_published(**json.load(sys.stdin)))
