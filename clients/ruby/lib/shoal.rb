# frozen_string_literal: true

require_relative "shoal/definitions"
require_relative "shoal/runs"
require_relative "shoal/watcher"
