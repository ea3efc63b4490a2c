"""Models that choose among five options: ours on CAUSAL, and DramaQA's on STORY."""
