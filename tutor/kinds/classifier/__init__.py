"""`kind: classifier`: scores, the confusion matrix and its ratios, the ROC curve and the area under it."""

from tutor.kinds.classifier.counting import work
from tutor.kinds.classifier.outline import teach
from tutor.kinds.classifier.schema import Classifier
from tutor.kinds.spec import Kind

KIND = Kind(Classifier, work, teach)
