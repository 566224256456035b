"""What every door shares: cases, findings, policies and the engine. It knows no HTTP and no torch."""
