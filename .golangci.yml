version: "2"
run:
  build-tags: [buckets]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, intrange, nolintlint, unconvert, usestdlibvars, wastedassign]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
