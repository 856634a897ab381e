# frozen_string_literal: true

# Runs under oacis_ruby, on an empty workspace.
require "minitest/autorun"

class OacisApi < Minitest::Test
  HOST = Host.find_by_name("localhost")
  SIM = Simulator.create!(
    name: "sim", support_input_json: false, sequential_seed: true, executable_on: [HOST],
    command: %(f() { echo "{\\"y\\": $(($1 * $3)), \\"odd\\": NaN}" > _output.json; [ $1 != 4 ]; }; f),
    parameter_definitions: [ParameterDefinition.new(key: "n", type: "Integer", default: 1),
                            { "key" => "label", "type" => "String", "default" => "é, b" }]
  )
  SETS = SIM.find_or_create_parameter_sets([3, 1, 2, 4].map { |n| { n: n } }, runs: 2)
  SIM.wait

  def numbers(sets) = sets.map { |ps| ps.v[:n] }

  def test_records_read_as_in_oacis
    run = SETS.first.runs.last
    assert_equal [:finished, 2, 6], [run.status, run.seed, run.result["y"]]
    assert_equal [1, HOST, nil], [run.mpi_procs, run.submitted_to, run.host_group]
    assert_predicate run.result[:odd], :nan?
    assert_equal [SETS.first, "sim"], [run.parameter_set, run.simulator.name]
    assert_includes run.result_paths, run.dir.join("_output.json")
    assert_in_delta Time.now, run.finished_at, 600
    assert_equal({ "n" => 1, "label" => "é, b" }, SIM.default_parameters)
    assert_equal %w[Integer String], SIM.parameter_definitions.map(&:type)
    assert_equal [6, 2], SIM.runs_status_count.values_at(:finished, :failed)
    assert_equal [run], [[Run.find(run.id.to_s)]].flatten
    assert_equal 9, SIM.runs_csv.lines.size
    assert_raises(NoMethodError) { run.colour }
  end

  def test_queries_read_as_in_mongoid
    sets = SIM.parameter_sets
    assert_equal [1, 2, 3, 4], numbers(sets.asc("v.n"))
    assert_equal [3, 2], numbers(sets.where("v.n" => 2...4))
    assert_equal [4, 3], numbers(sets.where(:"v.n".gt => 2).order_by("v.n": :desc))
    assert_equal [3, 1], numbers(sets.any_of({ "v.n" => 1 }, { "v.n" => 3.0 }))
    assert_equal [1, 2, 2], numbers([*sets.skip(1).first(2), sets[-2]])
    assert_nil sets.limit(2)[2]
    assert_equal 4, sets.where("v.label" => "é, b").count
    assert_equal [4, 4], SIM.runs.in(status: %i[failed created]).pluck("v.n")
    refute_predicate Simulator.where(name: "other"), :exists?
    assert_equal [1, 2, 3, 4], numbers(SETS.first.parameter_sets_with_different("n"))
  end

  def test_each_of_mongoids_orders_is_understood
    [{ "v.n" => "DESC" }, "v.label, v.n desc", [["v.n", -1]], ["v.n", :desc], :"v.n".desc].each do |order|
      assert_equal [4, 3, 2, 1], numbers(SIM.parameter_sets.order_by(order))
    end
    assert_raises(Shoal::InvalidInput) { SIM.runs.order_by(seed: :down) }
    assert_equal [2, 4], numbers(SIM.parameter_sets.last(2))
    assert_equal [3, 1], numbers(SIM.parameter_sets.limit(2).last(3))
  end

  def test_a_field_is_summed_up
    runs = SETS.first.runs
    assert_equal [3, 6, 9, 4.5], (%i[min max sum avg].map { |name| runs.public_send(name, "result.y") })
    assert_equal [3, nil], [runs.sum(&:seed), runs.avg("result.absent")]
  end

  def test_find_stays_within_its_query
    run = SETS.first.runs.first
    assert_equal run, SETS.first.runs.find(run.id)
    assert_raises(Shoal::NotFound) { SETS.last.runs.find(run.id) }
    assert_raises(Shoal::NotFound) { Run.where(status: :failed).find(run.id) }
  end

  def test_averages_leave_out_failed_runs
    assert_equal [4.5, 2, 1.5], SETS.first.average_result("y", error: true)
    assert_equal [nil, 0], SETS.last.average_result("y")
  end

  def test_errors_carry_the_owners_message
    assert_match(/"sim"/, assert_raises(Shoal::NotFound) { Simulator.find_by_name("sin") }.message)
    assert_match(/label is missing/, assert_raises(RuntimeError) { SIM.find_parameter_set(n: 1) }.message)
    assert_nil SIM.find_parameter_set(n: 9, label: "a")
    assert_raises(Shoal::InvalidInput) { Simulator.where(name: /s/).count }
  end

  def test_an_analysis_is_made_once_and_can_be_discarded
    analyzer = SIM.analyzers.create!(name: "count", type: :on_parameter_set, executable_on: [],
                                     command: "ls _input | wc -l > _output.json")
    analyzer.executable_on.push(HOST)
    assert_equal [HOST], SIM.find_analyzer_by_name("count").executable_on
    made = Array.new(2) { SETS.first.analyses.create!(analyzer: analyzer, submitted_to: HOST) }
    analyzer.wait
    assert_equal made.uniq, SETS.first.analyses.where(analyzer: analyzer, status: :finished).to_a
    assert_equal [{ "result" => 2 }, SETS.first], [made.first.reload.result, made.first.analyzable]
    made.first.discard
    assert_empty analyzer.analyses
  end

  def test_a_loop_may_erase_what_it_visits
    many = Simulator.create!(name: "many", command: "true",
                             parameter_definitions: [{ key: "n", type: "Integer" }])
    many.find_or_create_parameter_sets((1..1100).map { |n| { n: n } })
    seen = many.parameter_sets.map { |ps| ps.tap { ps.discard if ps.v["n"] < 4 }.v["n"] }
    assert_equal [(1..1100).to_a, 1097], [seen, many.parameter_sets.count]
  end
end
