import sys

from citesift.commands.main import main

sys.exit(main())
