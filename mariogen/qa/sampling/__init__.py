"""From the programs that clips can bear to a balanced choice of questions."""
