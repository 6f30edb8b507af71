# "python" rather than "golang", because pip installs Z3 along with the binary.
- id: magicpush-check
  name: magicpush check
  description: Report pandas filters that run late and readers that load too much.
  entry: magicpush check
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: magicpush-rewrite
  name: magicpush rewrite
  description: Rewrite pandas scripts in place, so that they drop rows and columns early.
  entry: magicpush rewrite -w
  language: python
  types: [python]
  require_serial: true
