from ics.cli.main import main

raise SystemExit(main())
