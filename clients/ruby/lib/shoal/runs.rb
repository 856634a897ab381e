# frozen_string_literal: true

require_relative "record"

module Shoal
  class ParameterSet < Record
    KIND = "sets"

    def self.make(workspace, fields)
      made = workspace.call(:make_sets, points: [fields.fetch(:v, {})], runs: 0, **fields.except(:v))
      made["items"].first["id"]
    end

    link :simulator, :Simulator

    def runs = owned(Run, parameter_set: self)
    def analyses = owned(Analysis, parameter_set: self, analyzable: self)
    def runs_status_count = reload.counts.symbolize_keys.except(:total)

    # The oldest `count` runs. Options: submitted_to or host_group, host_param, mpi_procs, omp_threads, ...
    def find_or_create_runs_upto(count, options = {})
      runs.to_enum(:read, workspace.call(:make_runs, set: self, runs: count, **Record.order_of(options))).to_a
    end

    # The mean over the finished runs that have this result, their number, and perhaps the standard error.
    def average_result(key, error: false)
      row = Document.parse(workspace.call(:results, sets: [self], mean: true, format: :json)).first || {}
      # Of a nested a -> b and a key "a.b", the later is named by its path.
      # As in `where`, the nested one goes first.
      names = [JSON.generate(key.to_s.split(".")), key, JSON.generate([key.to_s])]
      key = names.find { |name| row["n.#{name}"].to_i.positive? } || key
      [row["r.#{key}"], row.fetch("n.#{key}", 0), row["stderr.#{key}"]].first(error ? 3 : 2)
    end

    # Those that differ from this one at most in `key` and `ignored`, sorted by `key`.
    def parameter_sets_with_different(key, ignored = [])
      fixed = v.except(*[key, *ignored].map(&:to_s)).to_h { |name, value| ["v.#{name}", { "$eq" => value }] }
      simulator.parameter_sets.where(fixed).asc("v.#{key}")
    end

    # Erases it with its runs, analyses and files.
    def discard = workspace.call(:remove_sets, ids: [self], confirmed: true)
  end

  class Job < Record
    link :simulator, :Simulator
    link :parameter_set, :ParameterSet
    link :submitted_to, :Host
    link :host_group, :HostGroup

    def result_paths(pattern = "*") = dir.glob(pattern).sort
    def cancel = workspace.call("cancel_#{self.class::KIND}", ids: [self])

    # Erases it with its files.
    def discard = workspace.call("remove_#{self.class::KIND}", ids: [self], confirmed: true)
  end

  class Run < Job
    KIND = "runs"

    def self.make(workspace, fields)
      workspace.call(:add_run, set: fields[:parameter_set], **order_of(fields.except(:parameter_set)))["id"]
    end

    def analyses = owned(Analysis, parameter_set: parameter_set, analyzable: self)

    # Its own files, without the folders of its analyses.
    def result_paths(pattern = "*")
      others = analyses.map(&:dir)
      super.reject { |path| path.ascend.any? { |part| others.include?(part) } }
    end
  end

  class Analysis < Job
    KIND = "analyses"

    def self.make(workspace, fields)
      workspace.call(:make_analysis, order_of(fields.except(:parameter_set)))["id"]
    end

    link :analyzer, :Analyzer

    def analyzable = run_id ? Run.sketch(workspace, "id" => run_id) : parameter_set
  end
end
