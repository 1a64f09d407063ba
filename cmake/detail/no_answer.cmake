# Stands in for the answer of a probe that did not compile or run.
set(_gp_failed TRUE)
set(_gp_findings "")
