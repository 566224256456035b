# How each kind of server wants to be called. The keys are those of guard.llm.providers.Provider.
generic: {}
openai:
  hosts: [api.openai.com, "*.api.openai.com"]
  token_field: max_completion_tokens
  max_n: 128
  cache: breakpoints
azure:
  hosts: ["*.openai.azure.com", "*.cognitiveservices.azure.com", "*.services.ai.azure.com"]
  root: /openai/v1
  key_header: api-key
  token_field: max_completion_tokens
  max_n: 128
  cache: breakpoints
anthropic: # only by name: its host also serves OpenAI's API, and guarding Messages costs money
  messages: true
  key_header: x-api-key
  headers: {anthropic-version: "2026-10-21"}
  rejects: [temperature]
  token_field: max_tokens
  sampling: cached
  cache: opt-in
vllm:
  max_n: 16
ollama:
  hosts: ["*:11434"]
  sampling: after
  max_extra_calls: 2
  token_field: max_tokens
llama.cpp:
  sampling: after
  max_extra_calls: 4
  token_field: max_tokens
deepseek:
  hosts: [api.deepseek.com]
  token_field: max_tokens
  reasons: true
qwen:
  hosts: ["dashscope*.aliyuncs.com"]
  token_field: max_tokens
  stream: true
doubao:
  hosts: ["ark.*.volces.com"]
  reasons: true
fastgpt:
  hosts: ["*fastgpt.in", "*fastgpt.cn", "*fastgpt.io"]
  sampling: "off"
  asks: false
litellm:
  extra_body: {cache: {no-cache: true, no-store: true}}
