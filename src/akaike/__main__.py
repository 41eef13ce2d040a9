import sys

from akaike.cli import main

sys.exit(main())
