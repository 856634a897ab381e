# frozen_string_literal: true

require_relative "pipe"

module Shoal
  # A folder of campaigns: by default $SHOAL_WORKSPACE, else ./shoal-data. The first call makes it, and starts
  # its owner if need be. Any thread may call.
  class Workspace
    attr_reader :path

    def initialize(path = nil, keep_environment: false)
      @path = Pathname(path || ENV["SHOAL_WORKSPACE"].to_s[/.+/m] || "shoal-data").expand_path
      @arguments = ["--workspace=#{@path}", *("--keep-environment" if keep_environment)]
      @idle = []
    end

    # Performs any operation of the API by its name, which call(:index) lists. A table comes as text.
    def call(operation, request = {}) = exchange(call: operation, request: request)

    # For a wait that goes on, which must not undo `shoal stop`.
    def call_again(operation, request) = exchange(call: operation, request: request, goes_on: true)

    def inspect = "#<Shoal::Workspace #{path}>"

    private

    def exchange(head)
      pipe = take
      pipe.call(head)
    ensure
      @idle.push(pipe) if pipe
    end

    def take
      while (pipe = @idle.pop)
        return pipe if pipe.current?

        pipe.close
      end
      Pipe.new(@arguments)
    end
  end

  # Makes this the workspace that Simulator.find_by_name and the like use.
  def self.connect(...)
    @workspace = Workspace.new(...)
  end

  def self.workspace = @workspace || connect
end
