protect:
  - reason: A migration that may have run
    changes: [modify, delete]
    paths: [migrations/, "**/db/migrate/", "**/db/migration/", "**/alembic/versions/", "!*Snapshot.cs", "!_journal.json"]
