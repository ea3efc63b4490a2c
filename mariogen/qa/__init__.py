"""Questions from event logs: clips, programs, balance, wording and audit."""
