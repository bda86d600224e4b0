agent_template = import('fs').read('agent.plist.in')
