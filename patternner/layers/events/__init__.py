"""Events, in two layers: triggers, and then the arguments of each."""
