apiVersion: v2
name: quintain
description: The Quintain adapter sidecar, which lets a server test systems in this network, and optionally the server and its workers.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
