name: lukre-chat-adapter
version: "1"
description: Lets the lab chat with the agent in place of WhatsApp
