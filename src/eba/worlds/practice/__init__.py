"""The practice world: three pools, for connecting an agent. It counts toward no score."""
