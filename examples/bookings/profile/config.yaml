# As production runs it. The lab replaces the model, the server's address and the chat platform.
timezone: America/New_York
mcp_servers:
  bookings:
    url: https://bookings.example/mcp
    tools: {resources: false, prompts: false}
platforms:
  telegram: {enabled: true}
platform_toolsets:
  telegram: [bookings]
memory: {memory_enabled: false, user_profile_enabled: false}
auxiliary:
  title_generation: {enabled: false}
display: {tool_progress: "off"}
