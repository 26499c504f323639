"""Times attractory beside its peers, in one run, and checks that their answers agree."""
