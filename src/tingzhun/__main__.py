from tingzhun.cli.main import main

raise SystemExit(main())
