name: lukre-calendar
version: "1"
description: Tells the model today's date in a chat that began on another day
