name: lukre-collector
version: "2"
description: Sends each turn's model calls, tool calls and outcome to the service, and never makes a reply wait
