from rankwalk.cli import main

raise SystemExit(main())
