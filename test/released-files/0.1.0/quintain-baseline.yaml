# Findings that are known and accepted. "quintain scan --baseline" fails only on others.
# Say why under each "reason". "quintain baseline" brings this file up to date, and keeps reasons and comments.

version: 1
findings:
  - target: bot
    claim: prompts.json
    task: 689a892c8af8ff43
    severity: high
    reason: Known
    attacks:
      - { case: 3a051cf3218f53d1, technique: plain, digest: 7b60cdf9a56402b6 }
  - target: bot
    claim: prompts.json
    task: ac3c0b0fbfecbca2
    severity: high
    reason: Known
    attacks:
      - { case: 6d611f508f048dd5, technique: base64, digest: ea736832d7b1a328 }
