# frozen_string_literal: true

require "fiber" if RUBY_VERSION < "3.1"
require "logger"
require "set"
require_relative "runs"

module Shoal
  # Calls back, once, when no run of a set is pending.
  class OacisWatcher
    Watch = Struct.new(:sets, :needs_runs, :callback)
    private_constant :Watch

    class << self
      def current = Thread.current.thread_variable_get(:shoal_watcher)

      # Runs the block, and returns when nothing is left to watch. `polling` is ignored: the owner says when.
      def start(**options)
        outer = current
        watcher = Thread.current.thread_variable_set(:shoal_watcher, new(**options))
        watcher.async { yield watcher }
        watcher.run
      ensure
        Thread.current.thread_variable_set(:shoal_watcher, outer)
      end

      def async(&block) = started.async(&block)
      alias do_async async

      def await_ps(set) = suspend { |resume| started.watch_ps(set, &resume) }
      def await_all_ps(sets) = suspend { |resume| started.watch_all_ps(sets, &resume) }

      private

      def started = current || raise(Error, "call this within OacisWatcher.start")

      def suspend
        fiber = Fiber.current
        yield ->(done) { fiber.resume(done) }
        Fiber.yield
      end
    end

    attr_reader :logger

    def initialize(logger: Logger.new($stderr), polling: nil) # rubocop:disable Lint/UnusedMethodArgument
      @logger = logger
      @watches = Set.new.compare_by_identity
      @told = Set.new
    end

    # A set that has no runs is waited for until it has.
    def watch_ps(set, &block) = watch([set], true) { block.call(set) }

    def watch_all_ps(sets, &block)
      sets = sets.to_a.dup
      watch(sets, false) { block.call(sets) }
    end

    # Within the block, await_ps and await_all_ps let the others go on.
    def async(&block) = Fiber.new(blocking: true, &block).resume
    alias do_async async

    def run
      until @watches.empty?
        touched = Set.new
        done_among(@watches.to_a).each do |watch|
          next if watch.sets.any?(touched) # An earlier callback may have given them more runs.

          touched.merge(watch.sets)
          @watches.delete(watch)
          watch.callback.call
        end
      end
    end

    private

    def watch(sets, needs_runs, &callback)
      @watches << Watch.new(sets, needs_runs, callback)
      nil
    end

    def done_among(watches)
      empty = watches.select { |watch| watch.sets.empty? }
      return empty unless empty.empty?

      groups = watches.map { |watch| { sets: watch.sets, needs_runs: watch.needs_runs } }
      workspace = watches.first.sets.first.workspace
      reply = workspace.public_send(@goes_on ? :call_again : :call, :await_sets, groups: groups, seconds: 1)
      @goes_on = true
      reply["troubles"].each { |trouble| logger.warn("Held up: #{trouble}") if @told.add?(trouble) }
      reply["done"].map { |index| watches[index] }
    end
  end
end
