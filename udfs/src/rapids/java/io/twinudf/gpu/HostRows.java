package io.twinudf.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** A few rows of a batch, copied to the host so that the CPU can work out their results. */
final class HostRows implements AutoCloseable {
  private final List<HostColumnVector> columns = new ArrayList<>();
  private final List<DataType> types = new ArrayList<>();

  /** Where the rows are in the batch, or null if there are none. */
  private ColumnVector places;

  private HostRows() {}

  /** The rows for which {@code mask} is true. */
  static HostRows chosen(ColumnVector mask, ColumnVector... batch) {
    HostRows rows = new HostRows();
    try (Scalar any = mask.any()) {
      if (any.isValid() && any.getBoolean()) {
        rows.copy(mask, batch);
      }
      return rows;
    } catch (RuntimeException | Error e) {
      rows.close();
      throw e;
    }
  }

  private void copy(ColumnVector mask, ColumnVector[] batch) {
    try (Scalar zero = Scalar.fromInt(0);
        ColumnVector numbers = ColumnVector.sequence(zero, (int) mask.getRowCount())) {
      ColumnVector[] numbered = Arrays.copyOf(batch, batch.length + 1);
      numbered[batch.length] = numbers;
      try (Table all = new Table(numbered);
          Table kept = all.filter(mask)) {
        places = kept.getColumn(batch.length).incRefCount();
        for (int i = 0; i < batch.length; i++) {
          types.add(Columns.sparkType(batch[i]));
          columns.add(kept.getColumn(i).copyToHost());
        }
      }
    }
  }

  int count() {
    return places == null ? 0 : (int) places.getRowCount();
  }

  /** Spark's internal values. */
  Object[] values(int row) {
    Object[] values = new Object[columns.size()];
    Arrays.setAll(values, i -> column(i, types.get(i)).apply(row));
    return values;
  }

  HostColumnVector column(int column) {
    return columns.get(column);
  }

  HostValues column(int column, DataType type) {
    return HostValues.of(columns.get(column), type);
  }

  /** A copy of the batch's {@code results} in which these rows have their {@code answers}. */
  ColumnVector scatter(ColumnVector answers, ColumnVector results) {
    try (Table source = new Table(answers);
        Table target = new Table(results);
        Table merged = source.scatter(places, target)) {
      return merged.getColumn(0).incRefCount();
    }
  }

  @Override
  public void close() {
    columns.forEach(HostColumnVector::close);
    if (places != null) {
      places.close();
    }
  }
}
