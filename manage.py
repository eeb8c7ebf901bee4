#!/usr/bin/env python
"""Django's commands, on the database of `greenroom up`, whether or not that is running."""

import sys

from studio.processes.manage import main

if __name__ == "__main__":
    main(sys.argv)
