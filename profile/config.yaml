# Hermes' own config.yaml, as production runs it. The lab fills in the model and the service's address.
model:
  context_length: 128000
  max_tokens: 8192 # a reasoning model thinks out of this too
timezone: America/Sao_Paulo
prefill_messages_file: examples.json
group_sessions_per_user: false # in a family's group, the agent hears everyone

mcp_servers:
  finance:
    url: ${LUKRE_SERVICE_URL}/mcp
    tools: {resources: false, prompts: false}
platforms:
  whatsapp: {enabled: true}
platform_toolsets:
  whatsapp: [finance] # only the service: no terminal, files, web or memory
plugins:
  enabled: [lukre-identity, lukre-collector, lukre-calendar]

# Pinned, or Hermes would vary the prompt and the tool list with the model's name.
agent:
  tool_use_enforcement: false
  execution_guidance: false # read by Hermes 0.20 and later
  environment_probe: false
  task_completion_guidance: false # advice for coding agents
tools:
  tool_search: {enabled: "off"}

memory: {memory_enabled: false, user_profile_enabled: false}
auxiliary:
  title_generation: {enabled: false}
onboarding: {profile_build: "off"}
display: {tool_progress: "off", interim_assistant_messages: false}
