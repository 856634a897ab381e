# frozen_string_literal: true

require_relative "record"

module Shoal
  # `create!` takes the fields of its definition file. Creating the same one again finds it.
  class Definition < Record
    def self.find_by_name(name) = find(name)
    def self.make(workspace, fields) = workspace.call("add_#{self::NOUN}", definition_of(fields))["id"]

    def self.definition_of(fields)
      names = { parameter_definitions_attributes: :parameter_definitions, executable_on_ids: :executable_on,
                auto_run_submitted_to: :auto_run_host, auto_run_host_group: :auto_run_host, host_ids: :hosts }
      fields.transform_keys(&:to_sym).transform_keys(names)
    end

    # nil resets a field.
    def update(changes)
      workspace.call("edit_#{self.class::NOUN}", name: id, changes: Definition.definition_of(changes))
      reload
    end
    alias update! update
    alias update_attributes update
    alias update_attributes! update
    def update_attribute(field, value) = update(field => value)

    # Every change is stored at once.
    def save = true
    alias save! save

    # Erases it, with whatever results it has.
    def discard = workspace.call("remove_#{self.class::NOUN}", name: id, confirmed: true)

    private

    def definitions_in(field) = self[field].map { |each| ParameterDefinition.new(each) }
  end

  class Host < Definition
    KIND = "hosts"
    NOUN = "host"

    def host_parameter_definitions = definitions_in("host_parameter_definitions")
  end

  class HostGroup < Definition
    KIND = "groups"
    NOUN = "group"

    def hosts = host_ids.map { |id| Host.sketch(workspace, "id" => id) }
  end

  class Executable < Definition
    # The hosts that have a program. If there is none, any will do.
    class Hosts < Array
      def initialize(program)
        super(program.executable_on_ids.map { |id| Host.sketch(program.workspace, "id" => id) })
        @program = program
      end

      def push(*hosts)
        @program.update(executable_on: self | hosts.flatten)
        replace(@program.executable_on)
      end
      alias << push
    end

    def executable_on = Hosts.new(self)
    def default_parameters = self["default_parameters"].dup
    def parameter_definitions = definitions_in("parameter_definitions")

    def executable_on=(hosts)
      update(executable_on: hosts)
    end

    # Blocks until none of its jobs is pending.
    def wait(sets = nil)
      workspace.call(:wait, { self.class::NOUN => self, sets: sets, automatic: true }.compact)
      reload
    end
  end

  class Simulator < Executable
    KIND = "simulators"
    NOUN = "simulator"

    def parameter_sets = owned(ParameterSet, simulator: self)
    def runs = owned(Run, simulator: self)
    def analyzers = owned(Analyzer, simulator: self)
    def find_analyzer_by_name(name) = analyzers.find(name)
    def runs_status_count = reload.counts.symbolize_keys.except(:total)

    def runs_csv(runs = nil)
      workspace.call(:results, { simulator: self, ids: runs, provenance: true }.compact)
    end

    # These two need a value for every parameter.
    def find_parameter_set(values) = sets_from(:find_sets, points: [values], complete: true).first
    def find_or_create_parameter_set(values) = find_or_create_parameter_sets([values], complete: true).first

    # The set of each point, in one transaction, topped up to `runs`. Defaults fill what is left out.
    def find_or_create_parameter_sets(points, runs: nil, **options)
      runs ||= 0 unless options.key?(:seeds) || options.key?(:target_se)
      points = points.to_a
      points.empty? ? [] : sets_from(:make_sets, points: points, runs: runs, **Record.order_of(options))
    end

    private

    def sets_from(operation, request)
      items = workspace.call(operation, simulator: self, **request)["items"]
      items.map { |item| item && ParameterSet.sketch(workspace, item) }
    end
  end

  class Analyzer < Executable
    KIND = "analyzers"
    NOUN = "analyzer"

    link :simulator, :Simulator
    link :auto_run_submitted_to, :Host
    link :auto_run_host_group, :HostGroup

    def analyses = owned(Analysis, analyzer: self)
    def files_to_copy = self["files_to_copy"].join("\n")
  end
end
