name: lukre-identity
version: "1"
description: Tells the service who sent the message behind each tool call
