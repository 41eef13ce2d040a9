import sys
from pathlib import Path

from akaike.storage.files import read_json
from akaike.workflow.results.listings import index_published

sys.exit(index_published(**read_json(Path(sys.argv[1]))))
