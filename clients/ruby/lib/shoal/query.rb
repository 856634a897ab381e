# frozen_string_literal: true

require_relative "workspace"

module Shoal
  # Some records, oldest first, as a query of Mongoid's. Nothing is read until they are counted or visited.
  class Query
    include Enumerable

    OPERATORS = %i[in nin ne gt gte lt lte exists].freeze
    Key = Struct.new(:field, :operator)

    # `scope` says whose they are, and `create` passes it on.
    def initialize(record, workspace, scope = {}, request = { where: [scope], order: [], skip: 0 })
      @record = record
      @workspace = workspace
      @scope = scope
      @request = request
    end

    def all = self
    def where(conditions = {}) = with(where: @request[:where] + tests_in(conditions))
    alias and where

    OPERATORS.each do |operator|
      define_method(operator) { |fields| where(fields.transform_keys { |field| Key.new(field, operator) }) }
    end
    alias not_in nin
    alias any_in in

    def any_of(*choices)
      with(where: @request[:where] + [{ "$or" => choices.flatten.map { |each| tests_in(each) } }])
    end

    def asc(*fields) = with(order: @request[:order] + fields.flatten.map(&:to_s))
    def desc(*fields) = asc(fields.flatten.map { |field| "-#{field}" })

    # As in order_by(seed: :desc), order_by("status asc, seed desc") or order_by([[:seed, -1]]).
    def order_by(*orders)
      asc(orders.flat_map { |order| pairs_in(order) }.map { |field, way| sort_key(field, way) })
    end
    alias order order_by

    def skip(count) = with(skip: count)
    alias offset skip
    def limit(count) = with(limit: count)
    def only(*) = self

    def count(*arguments, &block) = arguments.empty? && !block ? ask(count: true)["count"] : super
    alias size count
    alias length count
    def exists? = count.positive?
    alias present? exists?
    def empty? = count.zero?
    alias blank? empty?

    def first(count = nil) = count ? part(0, count) : part(0, 1).first
    def last(number = nil) = number ? part([count - number, 0].max, [count, number].min) : self[-1]
    def to_ary = to_a
    def +(other) = to_a + other.to_a

    def [](index, *length)
      return to_a[index, *length] unless index.is_a?(Integer) && length.empty?

      index += count if index.negative?
      part(index, 1).first unless index.negative? || index >= (@request[:limit] || Float::INFINITY)
    end

    def pluck(*fields)
      rows = map { |record| fields.map { |field| record[field] } }
      fields.one? ? rows.map(&:first) : rows
    end

    def distinct(field) = pluck(field).uniq

    # Of a field, over the records that have it. Without one, as in Enumerable.
    %i[min max sum].each do |name|
      define_method(name) do |*arguments, &block|
        next super(*arguments, &block) unless arguments in [String | Symbol]

        pluck(*arguments).compact.public_send(name)
      end
    end

    def avg(field) = pluck(field).compact.then { |values| values.sum.fdiv(values.size) unless values.empty? }

    def each(&block)
      return to_enum unless block

      read(ask, &block)
      self
    end

    # Visits the records of a reply, and then those of which it has only the ids.
    def read(page, &block)
      visit = ->(items) { items.each { |item| block.call(@record.new(@workspace, item)) } }
      visit.call(page["items"])
      page["more"].each_slice([page["items"].size, 1].max) do |ids|
        visit.call(@workspace.call(:query_records, kind: @record::KIND, ids: ids)["items"])
      end
    end

    # One of these records by its id, or a definition by its name. With a block, as in Enumerable.
    def find(id = nil, &block)
      return super if block
      return id.map { |each| find(each) } if id.is_a?(Array)

      record = load_record(id)
      return record if @request[:where].all?(&:empty?) || skip(0).limit(nil).where(id: record.id).exists?

      raise NotFound, "#{id} is not in #{inspect}"
    end

    def find_by(conditions)
      where(conditions).first or raise NotFound, "none of the #{@record::KIND} has #{conditions}"
    end

    def create(fields = {})
      load_record(@record.make(@workspace, @scope.merge(fields.transform_keys(&:to_sym))))
    end
    alias create! create

    def find_or_create_by(fields) = where(fields).first || create(fields)
    alias find_or_create_by! find_or_create_by

    def inspect = "#<Shoal::Query of #{@record::KIND} where #{@request[:where].reject(&:empty?)}>"

    private

    def with(changes) = Query.new(@record, @workspace, @scope, @request.merge(changes))
    def ask(**more) = @workspace.call(:query_records, kind: @record::KIND, **@request, **more)
    def part(start, count) = skip(@request[:skip] + start).limit([count, *@request[:limit]].min).to_a

    def load_record(id)
      fields = @workspace.call(:show_record, kind: @record::KIND, id: id, simulator: @scope[:simulator])
      @record.new(@workspace, fields)
    end

    def pairs_in(order)
      case order
      when Key then [order.to_a]
      when Hash then order.to_a
      when Array then order.all?(Array) ? order : [order]
      else order.to_s.split(",").map(&:split)
      end
    end

    def sort_key(field, way)
      return field if ["", "asc", "ascending", "1"].include?(way.to_s.downcase)
      return "-#{field}" if %w[desc descending -1].include?(way.to_s.downcase)

      raise InvalidInput, "the order of #{field} must be asc or desc, not #{way.inspect}"
    end

    def tests_in(conditions)
      conditions.map do |key, value|
        next { key.field => { "$#{key.operator}" => value } } if key.is_a?(Key)
        next { key => value } unless value.is_a?(Range)

        { key => { "$gte" => value.begin, (value.exclude_end? ? "$lt" : "$lte") => value.end }.compact }
      end
    end
  end
end
